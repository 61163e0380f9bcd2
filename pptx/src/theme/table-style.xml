<a:tblStyle styleName="Ruled">
  <a:wholeTbl>
    <a:tcTxStyle><a:fontRef idx="minor"/><a:schemeClr val="tx1"/></a:tcTxStyle>
    <a:tcStyle>
      <a:tcBdr>
        <a:left><a:ln><a:noFill/></a:ln></a:left>
        <a:right><a:ln><a:noFill/></a:ln></a:right>
        <a:bottom><a:ln w="12700"><a:solidFill><a:schemeClr val="accent1"/></a:solidFill></a:ln></a:bottom>
        <a:insideV><a:ln><a:noFill/></a:ln></a:insideV>
      </a:tcBdr>
      <a:fill><a:noFill/></a:fill>
    </a:tcStyle>
  </a:wholeTbl>
  <a:band2H>
    <a:tcStyle><a:tcBdr/><a:fill><a:solidFill><a:schemeClr val="accent1"><a:alpha val="10000"/></a:schemeClr></a:solidFill></a:fill></a:tcStyle>
  </a:band2H>
  <a:firstRow>
    <a:tcTxStyle b="on"><a:fontRef idx="minor"/><a:schemeClr val="lt1"/></a:tcTxStyle>
    <a:tcStyle><a:tcBdr/><a:fill><a:solidFill><a:schemeClr val="accent1"/></a:solidFill></a:fill></a:tcStyle>
  </a:firstRow>
</a:tblStyle>
